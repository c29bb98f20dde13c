"""A spending cap that holds while calls are in flight."""

import threading
from collections.abc import Callable

from evalkit.errors import InputError, StopError

# Recording a little ahead saves a write for each call.
_HEADROOM = 1.05


def check_cap(max_cost: float | None) -> None:
    if max_cost is not None and not max_cost >= 0:
        raise InputError(f"A spending cap must be 0 dollars or more, not {max_cost}.")


class Budget:
    """Each call sets aside the most that it could cost, and gives back what it did not use."""

    def __init__(
        self,
        max_cost: float | None = None,
        spent: float = 0.0,
        record: Callable[[float], None] | None = None,
    ) -> None:
        """`record` is told, ahead of the calls, a sum that the spending will not pass.

        After a crash that sum is the `spent` to go on from: the calls in flight may be billed.
        """
        check_cap(max_cost)
        self.max_cost = max_cost
        self.spent = spent
        self._record = record
        self._recorded = spent
        self._held: list[float] = []
        self._changed = threading.Condition()

    def reserve(self, most: float | None) -> None:
        """Wait until `most` fits under the cap. Each reservation must then be settled."""
        if self.max_cost is None:
            return
        if most is None:
            raise StopError(
                "This model's price is unknown, so a spending cap cannot be kept. "
                "Enter its price on the Settings page, or go without a cap."
            )
        with self._changed:
            while (at_worst := self.spent + sum(self._held) + most) > self.max_cost:
                if not self._held:
                    raise StopError(
                        f"The next call may cost up to ${most:.4f}, which could pass the spending "
                        f"cap of ${self.max_cost:g}. Raise the cap to go on."
                    )
                self._changed.wait()
            if at_worst > self._recorded:
                self._note(min(at_worst * _HEADROOM, self.max_cost))
            self._held.append(most)

    def settle(self, most: float | None, cost: float | None) -> None:
        with self._changed:
            self.spent += cost or 0.0
            if self.max_cost is not None:
                self._held.remove(most or 0.0)
                self._changed.notify_all()
                if not self._held:
                    self._note(self.spent)

    def _note(self, bound: float) -> None:
        if self._record:
            self._record(bound)
        self._recorded = bound
