from places import place


def combine(generation, memory):
    places = [place(member) for member in generation]
    for each in places:
        memory[each] = memory.get(each, 0) + 1
    return [memory[each] ** -0.5 for each in places]
