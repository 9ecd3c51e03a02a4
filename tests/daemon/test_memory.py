from sminerd.language.claims import claim
from sminerd.runtime import memory
from sminerd.runtime.shared import load_judge


def test_at_rest_the_caches_of_texts_are_emptied_and_the_judge_stays():
    judge = load_judge("")
    claim("never use floats")
    memory.empty_caches()
    assert claim.cache_info().currsize == 0
    assert load_judge("") is judge
