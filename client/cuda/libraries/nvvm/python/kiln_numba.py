"""An extension of numba-cuda that has every kernel carry its lines, for faults and findings."""

import functools


def init():
    from numba.cuda import dispatcher

    compile_cuda = getattr(dispatcher, "compile_cuda", None)
    if compile_cuda is None:
        return

    @functools.wraps(compile_cuda)
    def compile_with_lines(*args, **options):
        # Unlike `debug`, which has the lines too, this changes nothing else.
        options["lineinfo"] = options.get("lineinfo") or not options.get("debug")
        return compile_cuda(*args, **options)

    dispatcher.compile_cuda = compile_with_lines
