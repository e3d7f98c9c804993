"""Small random MPI programs, and all that the standard lets them do, by brute force.

A step is (name, peer, tag, number); -1 is a wildcard. The model knows nothing of the scheduler: it
tries every interleaving of steps, matches and buffering.
"""

from collections import namedtuple

ANY = -1
# `owner` is the rank, and `slot` its index of requests; None for a blocking call.
Message = namedtuple("Message", "source dest tag number slot may_buffer is_awaited")
Receive = namedtuple("Receive", "owner source tag slot")
# A request is PENDING, then COMPLETE, then GONE. `blocked` is set in a blocking send or receive.
Rank = namedtuple("Rank", "place blocked requests values seen")
State = namedtuple("State", "ranks messages receives tickets")
PENDING, COMPLETE, GONE = range(3)


def random_program(random):
    size = random.randint(2, 4)
    steps = [[] for _ in range(size)]

    def insert(rank, *step):
        # Mostly in one global order, so that most programs can finish.
        own = steps[rank]
        own.insert(len(own) if random.random() < 0.75 else random.randint(0, len(own)), step)

    for number in range(1, random.randint(3, 6)):
        dest = random.choice([0, random.randrange(size)])
        source = random.choice([rank for rank in range(size) if rank != dest])
        tag = int(random.random() < 0.2)
        sought = random.choice([ANY, ANY, source]), random.choice([tag, tag, tag, ANY])
        insert(
            source, random.choice(["send", "send", "isend", "isend", "ssend"]), dest, tag, number
        )
        if random.random() < 0.2:
            insert(dest, random.choice(["probe", "iprobe", "iprobe"]), *sought, 0)
        insert(dest, random.choice(["recv", "irecv"]), *sought, 0)
        if random.random() < 0.35:
            name = random.choice(["waitany", "testany", "testall", "waitsome"])
            insert(random.choice([source, dest]), name, 0, 0, 0)
        if random.random() < 0.1:
            root = random.randrange(size)
            for own in steps:
                own.append(("bcast", root, 0, 0))
        if random.random() < 0.15:
            for _ in range(random.randint(2, 3)):
                insert(random.randrange(size), "ticket", 0, 0, 0)
    return [own + [("waitall", 0, 0, 0)] for own in steps]


def accepts(source, tag, message):
    return source in (ANY, message.source) and tag in (ANY, message.tag)


def with_item(items, index, item):
    return items[:index] + (item,) + items[index + 1 :]


def with_rank(state, rank, **changes):
    return state._replace(ranks=with_item(state.ranks, rank, state.ranks[rank]._replace(**changes)))


def completed(state, rank, slot, number=None):
    own = state.ranks[rank]
    if slot is None:
        seen = own.seen + (() if number is None else (number,))
        return with_rank(state, rank, place=own.place + 1, blocked=False, seen=seen)
    values = own.values if number is None else with_item(own.values, slot, number)
    return with_rank(state, rank, requests=with_item(own.requests, slot, COMPLETE), values=values)


def firsts(state, rank, source, tag):
    """Messages do not overtake each other: the index of the first that fits, from each sender."""
    found = {}
    for index, message in enumerate(state.messages):
        if message.dest == rank and accepts(source, tag, message):
            found.setdefault(message.source, index)
    return found.values()


def first_taker(state, message):
    takers = (
        r for r in state.receives if r.owner == message.dest and accepts(r.source, r.tag, message)
    )
    return next(takers, None)


def matches(state):
    for receive in state.receives:
        for index in firsts(state, receive.owner, receive.source, receive.tag):
            message = state.messages[index]
            if first_taker(state, message) == receive:
                after = state._replace(
                    messages=state.messages[:index] + state.messages[index + 1 :],
                    receives=tuple(other for other in state.receives if other != receive),
                )
                after = completed(after, receive.owner, receive.slot, message.number)
                yield completed(
                    after, message.source, message.slot
                ) if message.is_awaited else after


def bufferings(state, program):
    for index, message in enumerate(state.messages):
        if message.may_buffer and message.is_awaited:
            messages = with_item(state.messages, index, message._replace(is_awaited=False))
            yield completed(state._replace(messages=messages), message.source, message.slot)
    for rank, own in enumerate(state.ranks):
        for name, root, _, _ in program[rank][own.place : own.place + 1]:
            if name == "bcast" and has_entered(state, program, root, rank):
                yield with_rank(state, rank, place=own.place + 1)


def has_entered(state, program, other, rank):
    def collectives(who):
        return sum(step[0] == "bcast" for step in program[who][: state.ranks[who].place + 1])

    return collectives(other) >= collectives(rank)


def steps_of(state, program, rank):
    own = state.ranks[rank]
    if own.blocked or own.place == len(program[rank]):
        return
    name, peer, tag, number = program[rank][own.place]
    active = [slot for slot, request in enumerate(own.requests) if request != GONE]
    done = [slot for slot in active if own.requests[slot] == COMPLETE]

    def sees(*values, ending=(), base=state):
        requests = tuple(GONE if slot in ending else r for slot, r in enumerate(own.requests))
        return with_rank(base, rank, place=own.place + 1, seen=own.seen + values, requests=requests)

    if name in ("send", "ssend", "isend", "recv", "irecv"):
        slot = len(own.requests) if name[0] == "i" else None
        grown = dict(
            place=own.place + 1, requests=own.requests + (PENDING,), values=own.values + (number,)
        )
        after = with_rank(state, rank, **(dict(blocked=True) if slot is None else grown))
        # Only the order within one rank matters, and so the lists are sorted by rank.
        if name.endswith("send"):
            added = (*state.messages, Message(rank, peer, tag, number, slot, name != "ssend", True))
            yield after._replace(messages=tuple(sorted(added, key=lambda message: message.source)))
        else:
            added = (*state.receives, Receive(rank, peer, tag, slot))
            yield after._replace(receives=tuple(sorted(added, key=lambda receive: receive.owner)))
    elif name.endswith("probe"):
        for index in firsts(state, rank, peer, tag):
            if first_taker(state, state.messages[index]) is None:
                yield sees(state.messages[index].source)
        yield from [sees(-1)] if name == "iprobe" else []
    elif name.endswith("any"):
        yield from (sees(slot, ending=[slot]) for slot in done)
        yield from [sees(-2)] if not active else [sees(-1)] if name == "testany" else []
    elif name == "testall":
        yield from [sees(1, ending=done)] if done == active else []
        yield from [sees(0)] if active else []
    elif name == "waitsome":
        for bits in range(1 if active else 0, 1 << len(done)):
            chosen = [slot for place, slot in enumerate(done) if bits >> place & 1]
            yield sees(sum(1 << slot for slot in chosen), ending=chosen)
    elif name == "waitall" and done == active:
        yield sees(*own.values, ending=done)
    elif name == "bcast" and all(has_entered(state, program, r, rank) for r in range(len(program))):
        yield sees()
    elif name == "ticket":
        yield sees(state.tickets, base=state._replace(tickets=state.tickets + 1))


Verdict = namedtuple("Verdict", "outcomes can_deadlock can_deadlock_buffered")


def judge(program):
    start = State(tuple(Rank(0, False, (), (), ()) for _ in program), (), (), 0)
    known, unvisited = {start}, [start]
    outcomes, can_deadlock, can_deadlock_buffered = set(), False, False
    while unvisited:
        state = unvisited.pop()
        sure = [
            *matches(state),
            *(s for r in range(len(program)) for s in steps_of(state, program, r)),
        ]
        optional = list(bufferings(state, program))
        if all(own.place == len(steps) for own, steps in zip(state.ranks, program)):
            outcomes.add(tuple(own.seen for own in state.ranks))
        elif not sure:
            can_deadlock = True
            can_deadlock_buffered |= not optional
        for after in sure + optional:
            if after not in known:
                known.add(after)
                unvisited.append(after)
    return Verdict(outcomes, can_deadlock, can_deadlock_buffered)
