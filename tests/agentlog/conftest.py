from tests.compare.conftest import archive

__all__ = ["archive"]
