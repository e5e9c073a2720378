"""A real Ray cluster on loopback. Each node is a `python -m tests.support.ray_cluster FOLDER [HEAD]`."""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(),
    # With this off, Ray takes 127.0.0.1 as every node's address, and listens nowhere else.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


@dataclass
class Node:
    process: subprocess.Popen
    address: str

    def kill(self):
        """As a power cut would: all of its processes at once."""
        import psutil  # Ray brings it.

        with suppress(psutil.NoSuchProcess):
            root = psutil.Process(self.process.pid)
            for process in [*root.children(recursive=True), root]:
                with suppress(psutil.NoSuchProcess):
                    process.send_signal(signal.SIGKILL)
        self.process.communicate()


@contextmanager
def two_nodes():
    """The head and another node, with one CPU each."""
    import ray  # noqa: F401

    # Not pytest's folder: the path of a socket must be short.
    with (
        tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder,
        ExitStack() as stack,
    ):
        nodes = []
        for name in ("head", "other"):
            process = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "tests.support.ray_cluster",
                    folder,
                    *(node.address for node in nodes),
                ],
                cwd=Path(__file__).parents[2],
                env={
                    **os.environ,
                    **ENVIRONMENT,
                    "TEST_NODE": name,
                    "PYTHONPATH": str(Path(__file__).parents[2]),
                },
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            nodes.append(Node(process, process.stdout.readline().strip()))
            stack.callback(nodes[-1].kill)
            assert nodes[-1].address, f"the node {name} did not start"
        yield nodes


def serve(folder, head=None):
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    # `ray start` always runs this server, which asks the clouds' metadata addresses where it is.
    Node.start_api_server = lambda *args, **options: None
    settings = RayParams(
        node_ip_address="127.0.0.1",
        gcs_address=head,
        temp_dir=folder,
        num_cpus=1,
        num_gpus=0,
        object_store_memory=100 * 2**20,
        include_dashboard=False,
        include_log_monitor=False,
        no_monitor=True,
        dashboard_agent_listen_port=0,
        node_manager_port=0,
        min_worker_port=0,
        max_worker_port=0,
    )
    print(Node(settings, head=head is None).gcs_address, flush=True)
    sys.stdin.read()  # Until the test ends, however it does.


if __name__ == "__main__":
    serve(*sys.argv[1:])
