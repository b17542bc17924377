from tests.loaders.orkg.support import orkg  # noqa: F401
