"""What compiled code is made of: the kernel decorator and its cache, vectors, atomics and stack memory."""
