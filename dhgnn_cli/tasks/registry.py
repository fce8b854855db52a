"""Which tasks exist."""

from dhgnn_cli.tasks.base import Task
from dhgnn_cli.tasks.link import LinkTask
from dhgnn_cli.tasks.node import NodeTask

TASKS: dict[str, type[Task]] = {task.name: task for task in (NodeTask, LinkTask)}
