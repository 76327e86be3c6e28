"""What every part of PipiPong needs: files, storage, local sockets, the event loop and messages."""
