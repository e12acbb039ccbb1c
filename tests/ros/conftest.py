import pytest
from harness import Graph


@pytest.fixture
def graph():
    graph = Graph()
    yield graph
    graph.close()
