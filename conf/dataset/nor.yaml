# 0 when any input is 1
name: nor
