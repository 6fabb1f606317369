# Any Boolean function, by its number
name: boolean
