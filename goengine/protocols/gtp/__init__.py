"""The Go Text Protocol, version 2, with the extensions of Leela Zero and KataGo.

`streams` turns bytes into lines, `server` runs each through a handler in `commands`, and the handlers act on a
`session`. Importing this package must not import numpy or numba: the handshake is answered while `startup` does that.
"""
