# Whatever load() returns in your Python file
name: custom
