"""A Python plugin that follows the manual of release 0.3. Like the other files here, it never changes."""

import numpy as np

import convoy


@convoy.producer({"total": "float64", "leading": ("float32", 2)}, reads={"particles": ["energy"]}, rows="event")
def Leading(particles, events, *, scale: float = 1.0):
    energy, mask = convoy.pad(particles.energy, 2, offsets=particles.offsets)
    total = scale * (energy * mask).sum(axis=1) + events.run
    return {"total": total, "leading": (energy * mask).astype(np.float32)}
