"""Sends one request to the running pet."""

from pathlib import Path

import msgspec

from pipipong.base.errors import UserError, cause_of
from pipipong.base.i18n import tr
from pipipong.base.jsontext import JsonObject
from pipipong.base.local_socket import Client, NoServerError
from pipipong.pet.app.requests import Request, Stop, socket_path

ANSWER_SECONDS = 10


def ask(home: Path, request: Request) -> JsonObject | None:
    """The answer, or None when no pet is running."""
    path = socket_path(home)
    try:
        with Client(path, ANSWER_SECONDS) as client:
            reply = client.ask(msgspec.to_builtins(request))
            if isinstance(request, Stop):
                client.wait_until_closed()
    except NoServerError:
        return None
    except TimeoutError:
        raise UserError(
            tr("The pet does not answer. If it is suspended, resume it; otherwise end its process.")
        ) from None
    except OSError as error:
        raise UserError(
            tr("Cannot reach the pet at {path}: {cause}. Only its owner can.", path=path, cause=cause_of(error))
        ) from None
    if not reply.pop("ok"):
        raise UserError(reply["error"])
    return reply


def tell(home: Path, request: Request) -> JsonObject:
    """For requests that make no sense without a pet."""
    if (reply := ask(home, request)) is None:
        raise UserError(tr("The pet is not running. Start it with “pipipong run”."))
    return reply
