# The paper's experiment on PLE as published, where pipes are 144 pixels apart instead of 204.
extends: paper
course: stock
