# 0 when every input is 1
name: nand
