"""The limit on what a run writes on the host's disk."""

import pytest

from babysit.sandbox import disk, folders

MEGABYTE = 2**20


def test_a_run_that_fills_the_disk_is_stopped(run, folder, traces):
    result = run(f"head -c 6M /dev/zero >big; {traces.sleep}", work=folder("work"), limits={"disk": 5 * MEGABYTE})

    assert (result.stopped, result.exit_code) == ("disk", None)
    assert traces.all() == []


@pytest.mark.parametrize(("megabytes", "stopped"), [(9, "disk"), (11, "")])
def test_all_folders_count_together(run, folder, megabytes, stopped):
    command = 'for f in . ~ "$TMPDIR" "$REPORTS" "$DEPS"; do head -c 2M /dev/zero >"$f/big"; done'

    result = run(command, installing=True, reports=folder("reports"), limits={"disk": megabytes * MEGABYTE})

    assert result.stopped == stopped


def test_reports_are_counted_at_the_end_too(run, folder, monkeypatch):
    monkeypatch.setattr(disk.Meter, "seems_full", lambda _: False)
    command = 'cd "$REPORTS"; head -c 2M /dev/zero >big; chmod 0 .'

    assert run(command, reports=folder("reports"), limits={"disk": MEGABYTE}).stopped == "disk"


def test_links_and_what_is_only_read_do_not_count(run, folder, dependencies):
    (dependencies / "big").write_bytes(bytes(4 * MEGABYTE))
    command = f"head -c 2M /dev/zero >a && ln a b && ln -s '{dependencies}' c && ln -s '{dependencies}/big' d"

    result = run(command, work=folder("work"), dependencies=dependencies, limits={"disk": 3 * MEGABYTE})

    assert result.exit_code == 0


def test_files_on_disk_do_not_count_as_memory(run, folder):
    command = 'for f in . ~ "$TMPDIR"; do head -c 80M /dev/zero >"$f/big" || exit; done; sleep 0.5'

    result = run(command, work=folder("work"), limits={"memory": 100 * MEGABYTE})

    assert (result.stopped, result.exit_code) == ("", 0)


@pytest.mark.parametrize("name", ["process"])
@pytest.mark.parametrize(
    "command",
    [
        pytest.param("truncate -s 100M sparse", id="sparse"),
        pytest.param("seq 3000 | xargs touch", id="empty-files"),
        pytest.param("mkdir -p $(printf 'folder/%.0s' $(seq 1200))", id="too-deep-to-measure"),
    ],
)
def test_what_takes_few_blocks_counts_all_the_same(run, folder, command):
    work = folder("work")

    assert run(command, work=work, limits={"disk": 10 * MEGABYTE}).stopped == "disk"

    folders.remove(work)
    assert not work.exists()


def test_a_slow_walk_is_made_in_steps_with_long_rests(tmp_path, monkeypatch):
    clock = {"now": 0.0, "walked": 0.0}

    def slow_tree(folder):
        for _ in range(20_000):
            clock["now"] += 0.0001
            clock["walked"] += 0.0001
            yield folder
        yield tmp_path / "last"

    (tmp_path / "last").write_bytes(bytes(2 * MEGABYTE))
    monkeypatch.setattr(folders, "tree", slow_tree)
    monkeypatch.setattr(disk.time, "monotonic", lambda: clock["now"])
    meter = disk.Meter([tmp_path], MEGABYTE)

    while not meter.seems_full():
        clock["now"] += 0.05
        assert clock["now"] < 100

    assert 0.05 < clock["walked"] / clock["now"] < 0.1
