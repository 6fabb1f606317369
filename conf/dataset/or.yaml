# 1 when any input is 1
name: or
