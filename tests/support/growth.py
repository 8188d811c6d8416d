"""Work counted in function calls, which unlike time does not depend on the machine or its load."""

import cProfile
import pstats

MOST_GROWTH = 12  # for ten times the input


def counted(function, *arguments, **options):
    function(*arguments, **options)  # imports and patterns are paid for once
    with cProfile.Profile() as profile:
        result = function(*arguments, **options)
    return result, pstats.Stats(profile).total_calls
