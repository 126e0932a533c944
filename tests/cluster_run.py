"""Puts a cluster of two devices through its paces, and prints what happened as JSON.

It is a program of its own because a cluster changes the environment and the logging of the process
that starts it, and because drivers read their memory limits once.
"""

import json
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import psutil
from distributed import Client, get_worker, wait

import xpukern as xk

DEVICES = ["xpu:0", "xpu:1"]
PATIENCE = 90


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def on_workers(client, function):
    return dict(client.run(lambda dask_worker: (dask_worker.name, function(dask_worker))).values())


def listening_addresses():
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in processes for each in process.net_connections()]
    return sorted({each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN})


def arrivals(client):
    """Where arrays are when they reach xpu:1's worker in each way, and when they come back."""

    def place(value):
        return client.submit(lambda x: str(x[0].device), [value], workers="xpu:1").result()

    made = client.submit(xk.ones, 3, workers="xpu:0")
    return {
        "in a task": place(xk.ones(3, device="xpu:0")),
        "from cpu": place(xk.ones(3, device="cpu")),
        "scattered": place(client.scatter(xk.ones(3, device="xpu:0"), workers="xpu:1")),
        "from a worker": place(made),
        "generator": place(xk.random.default_rng(0, device="xpu:0")),
        "at the client": str(client.submit(xk.ones, 4, workers="xpu:1").result().device),
    }


def product_error(client):
    host = np.random.default_rng(0).standard_normal((64, 64))
    halves = [da.from_array(half, 32).map_blocks(xk.asarray) for half in np.split(host, 2)]
    x = da.concatenate(
        [client.persist(half, workers=name) for half, name in zip(halves, DEVICES, strict=True)]
    )
    result = (x @ x.T).rechunk((16, 64))[::2].mean(0).compute()
    return float(abs(result.numpy() - (host @ host.T)[::2].mean(0)).max())


def numbered_chunks(first, count, length):
    """Chunk i is full of the number i."""
    numbers = da.arange(first, first + count, chunks=1)
    return numbers.map_blocks(
        lambda number: xk.full(length, number[0]), chunks=(length,), meta=xk.empty(0, xk.int64)
    )


def more_than_fits(client):
    """Each worker holds one and a half times the memory of xpu:1."""
    count, length = 24, xk.Device("xpu:1").total_memory // 16 // 8
    shares = [
        client.persist(numbered_chunks(i * count, count, length), workers=name)
        for i, name in enumerate(DEVICES)
    ]
    wait(shares)
    held = on_workers(client, lambda w: (xk.stats()["memory_in_use"], w.data.spilled_total.memory))
    total = int(da.concatenate(shares).sum().compute())
    return {
        "on the device, spilled": [
            size / xk.Device("xpu:1").total_memory for size in held["xpu:1"]
        ],
        "sum, expected": [total, sum(range(2 * count)) * length],
    }


def full_device(client):
    def too_much():
        return [xk.zeros(xk.Device().total_memory // 8, xk.int8) + i for i in range(9)]

    error = client.submit(too_much, workers="xpu:1").exception()
    after = client.submit(lambda: int(xk.ones(5, xk.int64).sum()), workers="xpu:1").result()
    return [type(error).__name__, after]


def killed_worker(client, folder):
    """Kills xpu:1's worker while it holds chunks and is inside a task."""
    victim = on_workers(client, lambda worker: os.getpid())["xpu:1"]

    def stall_the_victim(chunk):
        if os.getpid() == victim:
            (folder / "running").touch()
            time.sleep(PATIENCE)
        assert chunk.device == get_worker().name
        return chunk

    x = client.persist(numbered_chunks(0, 8, 1000), workers="xpu:1", allow_other_workers=True)
    wait(x)
    total = client.compute(x.map_blocks(stall_the_victim, meta=x._meta).sum())
    wait_until((folder / "running").exists)
    os.kill(victim, signal.SIGKILL)
    result = int(total.result(PATIENCE))
    client.wait_for_workers(2, PATIENCE)
    process, device = on_workers(client, lambda worker: (os.getpid(), str(xk.Device())))["xpu:1"]
    return {"sum": result, "new process": process != victim, "device": device}


def rescaled(cluster, client):
    def names():
        return sorted(each["name"] for each in client.scheduler_info()["workers"].values())

    cluster.scale(1)
    wait_until(lambda: len(cluster.workers) == 1)
    try:
        cluster.scale(3)
    except ValueError as error:
        cluster.scale(2)
        wait_until(lambda: len(names()) == len(cluster.workers) == 2)
        return [str(error), names()]


def main(folder):
    # A busy machine may be slow to restart a worker.
    dask.config.set({"distributed.deploy.lost-worker-timeout": PATIENCE})
    dask.config.set({"distributed.comm.timeouts.connect": PATIENCE})
    dask.config.set({"temporary-directory": str(folder)})
    with xk.config(fallback="error", cache_dir=folder / "kernels"):
        cluster = xk.distributed.local_cluster(DEVICES)
    with cluster, Client(cluster) as client:
        report = {
            "devices": on_workers(client, lambda worker: str(xk.Device())),
            "fallback": on_workers(client, lambda worker: xk.get_config()["fallback"]),
            "listening": listening_addresses(),
            "dashboard": cluster.scheduler_spec["options"]["dashboard"],
            "arrivals": arrivals(client),
            "product error": product_error(client),
            "more than fits": more_than_fits(client),
            "full device": full_device(client),
            "killed": killed_worker(client, folder),
            "rescaled": rescaled(cluster, client),
        }
    json.dump(report, sys.stdout)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
