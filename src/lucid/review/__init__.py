"""Review: the open proposals, and what a person decides about them.

`service.py` lists, accepts and rejects them. `gate.py` alone decides what is sure or suggested, and
what each choice loses. `queue.py` stores those that wait. `brief.py` and `plans.py` let a model
propose, and `room.py` lays out a way to make room in a full store. `ask.py` sends the brief to a
model: `destinations.py` says where it may go, and `model_call.py` makes the request.
`lost_facts.py` finds what outside changes left nowhere, in the stores and in the files of
`documents.py`. `lost_proposals.py` offers it back, and `news.py` tells what has happened since the
last visit. `dream_inputs.py` gathers what a dream needs, and `dream_cache.py` keeps its result.
`choices.py` turns a pick into a change.
"""
