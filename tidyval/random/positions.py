"""Going back to a recorded place in R's stream."""

from tidyval.random.stream import Position, Stream, current_stream

_CHUNK = 1 << 20


def stream_at(position: Position) -> Stream:
    habits = current_stream().habits._replace(rounding=position.rounding)
    stream = Stream.seeded(position.seed, habits)
    for done in range(0, position.draws, _CHUNK):
        stream.uniforms(min(_CHUNK, position.draws - done))
    return stream
