"""Two capabilities for aftercart: look up a flight, and cancel a booking with staff approval."""

import re

from langgraph.graph import END, START, StateGraph

from aftercart import plugin
from aftercart.plugin import Ask, Changes, Custom, Graph, Outcome, Plugin, Services, WordsState
from flight_status.airline import BOOKINGS, FLIGHTS, Airline


def look_up_flight(state: WordsState, services: Services) -> Changes:
    if not (number := re.search(r"(?<![A-Z])([A-Z]{2}) ?(\d{3,4})(?!\d)", state.words.upper())):
        return {"outcome": Outcome(status="ask", code="which_flight", ask=Ask(about="words"))}
    flight = number[1] + number[2]
    code = "flight" if flight in FLIGHTS else "no_such_flight"
    return {"outcome": Outcome(status="done", code=code, facts={"flight": flight, **FLIGHTS.get(flight, {})})}


def propose_cancellation(state: WordsState, services: Services) -> Changes:
    named = re.findall(r"(?<![A-Z\d])(?=[A-Z]{0,5}\d[A-Z])[A-Z\d]{6}(?![A-Z\d])", state.words.upper())
    own = [reference for reference, (owner, *_) in BOOKINGS.items() if owner == state.customer]
    if len(meant := named or own) != 1:
        return {"outcome": Outcome(status="ask", code="which_booking", ask=Ask(about="words"))}
    return plugin.FRESH | plugin.propose(Custom(capability="cancel_booking", record=meant[0]), state, services)


def new_graph() -> Graph:
    return StateGraph(WordsState, input_schema=plugin.WordsInput, output_schema=plugin.TaskOutput)


def build_status(services: Services) -> Graph:
    graph = new_graph()
    plugin.add_nodes(graph, "flight_status", services, look_up_flight)
    graph.add_edge(START, "look_up_flight")
    graph.add_edge("look_up_flight", END)
    return graph


def build_cancellation(services: Services) -> Graph:
    graph = new_graph()
    plugin.add_nodes(graph, "cancel_booking", services, propose_cancellation)
    plugin.add_commit(graph, "cancel_booking", services, "propose_cancellation", first="propose_cancellation")
    return graph


FLIGHT_STATUS = Plugin(build=build_status, package=__name__, description="when a flight leaves", signed_in=False)
CANCEL_BOOKING = Plugin(build=build_cancellation, package=__name__, description="cancel a flight", system=Airline())
