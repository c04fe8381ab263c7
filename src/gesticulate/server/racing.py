"""Work that lasts only as long as other work does."""

import asyncio
from collections.abc import Coroutine
from typing import Any


async def first_of[Result](*runners: Coroutine[Any, Any, Result]) -> Result:
    """What the first to end returns or raises, once the others have been cancelled."""
    tasks = [asyncio.create_task(runner) for runner in runners]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task in done).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
