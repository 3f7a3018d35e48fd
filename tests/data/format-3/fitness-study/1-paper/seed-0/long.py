def fitness(outcome):
    return outcome.frames
