"""How many sandboxes a machine gets."""

import pytest

from babysit import capacity
from babysit.capacity import Machine
from babysit.ops import health

HOST = Machine(64, 262_144)


@pytest.mark.parametrize(
    ("machine", "sandboxes"),
    [(Machine(1, 1024), 2), (Machine(2, 24_000), 2), (Machine(6, 65_536), 6), (Machine(12, 16_384), 4), (HOST, 8)],
)
def test_the_number_follows_cores_and_memory_within_bounds(machine, sandboxes):
    assert machine.sandboxes(4096) == sandboxes


@pytest.mark.parametrize(
    ("files", "usable"),
    [
        ({}, HOST),
        ({"cpu.max": "max 100000\n", "memory.max": "max\n"}, HOST),
        ({"cpu.max": "250000 100000\n", "memory.max": f"{2**33}\n"}, Machine(3, 8192)),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, HOST),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, Machine(4, HOST.memory_mb)),
        ({"memory/memory.limit_in_bytes": "9223372036854771712\n"}, HOST),
        ({"memory/memory.limit_in_bytes": f"{2**32}\n"}, Machine(HOST.cores, 4096)),
    ],
)
def test_a_containers_limits_count(tmp_path, files, usable):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert capacity.within_limits(HOST, tmp_path) == usable


def test_the_workers_line_gives_the_number_and_why(db, settings):
    settings.MACHINE = Machine(12, 16_384)
    settings.QUEUES = {"quick": 3, "long": 4}
    assert "run 4 at a time: it has 12 cores and 16,384 MB" in health.examine("workers").text
    settings.WORKERS_ARE_SET = True
    assert "run 4 at a time, as BABYSIT_WORKERS says." in health.examine("workers").text
