def place(member):
    return tuple(outcome.frames // 10 for outcome in member.outcomes)
