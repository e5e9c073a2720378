from contextlib import AsyncExitStack

import pytest

from tests.support.model_server import model_server  # noqa: F401
from webwitness.models import Models, ModelSettings


@pytest.fixture(params=["anthropic", "openai"])
def provider(request):
    return request.param


@pytest.fixture
async def connect(model_server, provider):  # noqa: F811
    """Open the test model through the real SDK. The last `Models` is `connect.models`."""
    async with AsyncExitStack() as stack:

        async def connect(name="test-model", out=None, **settings):
            connect.models = await stack.enter_async_context(Models(ModelSettings(**settings), out=out))
            return await connect.models.open(f"{provider}:{name}")

        yield connect
