"""Made-up form letters, in which a few fields differ beside the name. They are model-written."""

from random import Random

LETTERS = (
    "Dear {{name}}, your appointment is on {day} at {hour} o'clock.",
    "We have received {amount} euros from {{name}}. Thank you.",
    "{{name}} reported a broken {thing} on {day}.",
    "Order {number} for {{name}} has left our depot.",
    "The contract of {{name}} ends in {month}, and will not be renewed.",
    "Hello {{name}}, we could not repair your {thing}. Please collect it by {day}.",
)
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday")
MONTHS = ("January", "March", "April", "June", "July", "September", "October", "December")
THINGS = ("laptop", "printer", "phone", "monitor", "keyboard", "router", "chair", "lamp", "scanner", "headset")


def form_letters(count: int, seed: int = 0) -> list[str]:
    rng = Random(seed)
    return [
        rng.choice(LETTERS).format(
            day=rng.choice(DAYS),
            hour=rng.randint(8, 17),
            amount=rng.randint(10, 999),
            thing=rng.choice(THINGS),
            number=rng.randint(10_000, 99_999),
            month=rng.choice(MONTHS),
        )
        for _ in range(count)
    ]
