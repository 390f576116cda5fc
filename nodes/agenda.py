"""Commands applied to the agenda: new requests, answers, corrections, a yes, a no, a change of mind."""

from datetime import timedelta
from itertools import count

from aftercart.domain.actions import Action
from aftercart.domain.search import OrderFilter
from aftercart.nodes.services import Services
from aftercart.state.commands import Command, Confirm, Decline, Drop, Remark, Start, Update
from aftercart.state.memory import MAX_TASKS, Memory, Task
from aftercart.state.outcomes import Note
from aftercart.state.slots import ItemSlots, Slots

_SMALL_TALK = ("greeting", "thanks", "goodbye", "help", "agree", "hesitate", "pause", "remark")


class Agenda:
    def __init__(self, memory: Memory, customer: str | None, services: Services) -> None:
        self._memory, self._customer, self._services = memory, customer, services
        self._ids = count(max((task.id for task in memory.agenda), default=0) + 1)
        self.tasks = {task.id: task for task in memory.agenda}
        self.touched: list[int] = []
        self.intents: list[str] = []
        self.notes: list[Note] = []
        self.withdrawn: list[str] = []
        self.confirmed: str | None = None
        self.focus, self.items = memory.focus, memory.items

    @property
    def asking(self) -> Task | None:
        return self.tasks.get(self._memory.question.task) if self._memory.question else None

    @property
    def _asking_about(self) -> str | None:
        return self._memory.question.about if self.asking and self._memory.question else None

    def apply(self, commands: tuple[Command, ...]) -> None:
        # A yes counts only when nothing else in the message changes what it is a yes to.
        for command in sorted(commands, key=lambda command: isinstance(command, Confirm)):
            match command:
                case Start():
                    self._start(command)
                case Update():
                    self._update(command)
                case Confirm():
                    self._confirm()
                case Decline():
                    self._decline()
                case Drop():
                    self._drop(command, alone=not any(isinstance(other, Start | Update) for other in commands))
                case Remark():
                    self._remark(command.kind)

    def in_order(self) -> tuple[Task, ...]:
        """What was just confirmed, then what was just asked for, reads first, then what was left waiting."""

        def place(task: Task) -> tuple[bool, bool, bool]:
            confirmed = self.confirmed is not None and task == self.asking
            return not confirmed, task.id not in self.touched, self._services.capabilities[task.intent]

        ordered = sorted(self.tasks.values(), key=place)
        if len(ordered) > MAX_TASKS:
            self.notes.append(Note(code="too_many_requests", facts={"limit": MAX_TASKS}))
        return tuple(ordered[:MAX_TASKS])

    def _start(self, command: Start) -> None:
        self.intents.append(command.intent)
        slots = command.slots
        if slots.names_order or slots.items:
            named = (*(pick.name for pick in slots.items), *(slots.described.products if slots.described else ()))
            self.items = tuple(dict.fromkeys(named)) or (self.items if slots.order == self.focus else ())
        if command.intent not in self._services.capabilities:
            self.focus = slots.order or self.focus
            self.notes.append(Note(code="not_offered", facts={"intent": command.intent, "asking": self._asking_about}))
            return
        asking = self.asking
        if asking and asking.id not in self.touched and not self._services.capabilities[asking.intent]:
            del self.tasks[asking.id]  # nobody wants to be led back to a lookup that they have moved on from
        for task in self.tasks.values():
            if task.intent == command.intent and self._continues(task, command.slots):
                self._put(task, task.slots.then(command.slots, add=task.id in self.touched))
                return
        self._put(Task(id=next(self._ids), intent=command.intent), command.slots)

    def _continues(self, task: Task, slots: Slots) -> bool:
        """Saying a request again does not make a second one, and nor does naming the order that it lacked."""
        if slots.order is not None and slots.order in (task.order, task.slots.order):
            return True
        return task == self.asking and task.id not in self.touched and (not slots.names_order or task.order is None)

    def _update(self, command: Update) -> None:
        task, question = self.asking, self._memory.question
        if task is None or question is None:
            self._remark("unclear")
            return
        self.intents.append(task.intent)
        earlier, later, self.items = task.slots, command.slots, ()
        for other in list(self.tasks.values()):
            if other != task and other.intent == task.intent and later.order and other.slots.order == later.order:
                del self.tasks[other.id]  # it was queued, and is now the one in hand
        if later.names_order and task.order not in (None, later.order) and question.code != "no_such_item":
            earlier = earlier.without(ItemSlots)
        if question.code == "which_order" and earlier.described and later.described:
            narrower = earlier.described.model_dump() | later.described.model_dump(exclude_defaults=True)
            later = later.model_copy(update={"described": OrderFilter.model_validate(narrower)})
        if later.items and not later.names_order and question.about == "order":
            earlier = earlier.model_copy(update={"order": None, "described": None})
        self._put(task, earlier.then(later, add=command.add or question.about in ("item", "quantity")))

    def _put(self, task: Task, slots: Slots) -> None:
        order = None if slots.names_order else task.order
        self.tasks[task.id] = task.model_copy(update={"slots": slots, "order": order})
        self.touched.append(task.id)

    def _confirm(self) -> None:
        task, question = self.asking, self._memory.question
        if task is None or question is None or question.proposal is None:
            self._remark("agree")
            return
        self.intents.insert(0, task.intent)
        patience = timedelta(minutes=self._services.policy.confirmation.expires_after_minutes)
        if self._services.clock() - question.asked_at > patience:
            self.notes.append(Note(code="confirmation_expired"))
        elif task.id not in self.touched:
            self.confirmed = question.proposal
        self.touched.append(task.id)

    def _decline(self) -> None:
        if task := self.asking:
            self.intents.append(task.intent)
            self._call_off(task)
        else:
            self.notes.append(Note(code="nothing_to_decline"))

    def _call_off(self, task: Task) -> None:
        del self.tasks[task.id]
        facts = {"intent": task.intent, "order": task.order, "changes": self._services.capabilities[task.intent]}
        self.notes.append(Note(code="called_off", facts=facts))

    def _drop(self, command: Drop, *, alone: bool) -> None:
        def meant(intent: str, order: str | None) -> bool:
            return command.intent in (None, intent) and command.order in (None, order)

        self.focus = command.order or self.focus
        tasks = [
            t for t in self.tasks.values() if t.id not in self.touched and meant(t.intent, t.order or t.slots.order)
        ]
        for task in tasks if command.everything else tasks[:1]:
            self._call_off(task)
        if tasks:
            return
        if self._customer is None:
            self._decline()
            return
        waiting = [a for a in self._services.ledger.waiting_for(self._customer) if meant(a.capability, a.order_id)]
        if waiting and command.tentative:
            self.notes += [note_on(action, "still_waiting") for action in waiting]
        elif not command.everything and len({a.order_id for a in waiting}) > 1:
            self.notes.append(Note(code="withdraw_which", facts={"orders": [a.order_id for a in waiting]}))
        elif waiting:
            self._withdraw(waiting if command.everything else waiting[-1:])
        elif alone:
            self.notes.append(self._nothing_to_drop(command))

    def _withdraw(self, actions: list[Action]) -> None:
        for action in actions:
            if self._services.writes.withdraw(action):
                self.withdrawn.append(action.id)
                self.notes.append(note_on(action, "withdrawn"))

    def _nothing_to_drop(self, command: Drop) -> Note:
        """Saying "fine, it stays as it is" would be a lie about a change that has been made."""
        earlier = self._services.ledger.on_order(self.focus) if self.focus else []
        for action in reversed(earlier):
            made = action.customer == self._customer and action.status in ("approved", "started", "unknown", "done")
            if made and command.intent in (None, action.capability):
                return note_on(action, "too_late_to_withdraw")
        return Note(code="nothing_to_decline")

    def _remark(self, kind: str) -> None:
        self.intents.append("smalltalk" if kind in _SMALL_TALK else kind)
        self.notes.append(Note(code=kind, facts={"asking": self._asking_about}))


def note_on(action: Action, code: str) -> Note:
    return Note(code=code, facts={"order": action.order_id, "kind": action.proposal.terms.change.kind})
