import signal


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would every program that a test starts and then interrupts.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
