from tests.access.world import make_world
from tests.support.crowd import crowd
from tests.support.tour import tour


def test_no_page_asks_the_database_more_as_the_project_grows(db):
    world = make_world()
    # Some of everything first, since a page may skip the query for a list that is empty.
    crowd(world, runs=10)
    visits = tour(world)
    before = [visit.count_queries() for visit in visits]

    crowd(world, runs=30)

    growth = {v.name: v.count_queries() - was for v, was in zip(visits, before, strict=True)}
    assert len(growth) > 50
    assert not {name: more for name, more in growth.items() if more > 0}
