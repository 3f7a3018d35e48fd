# The paper, on PLE's own closer pipes.
# In PLE as published, pipes are 144 pixels apart instead of 204.
extends: paper
course: stock
