# Rows typed into the config
name: points
