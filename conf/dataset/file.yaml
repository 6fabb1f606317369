# Your own table
name: file
