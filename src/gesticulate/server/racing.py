"""Running coroutines until one of them ends."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def first_of[Result](*runners: Coroutine[Any, Any, Result]) -> Result:
    """Return or raise what the first to end does, after cancelling the others."""
    tasks = [asyncio.create_task(runner) for runner in runners]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
