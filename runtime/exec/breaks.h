/* Linux may let a busy worker run until its next tick, milliseconds away, although the daemon or a
 * client has woken on the same CPU. While another context runs short launches that is too long, so
 * the daemon asks for breaks: the worker then sleeps for a moment, several times a millisecond.
 */
#pragma once

/* Once for the process, before the sandbox, and once on each worker's thread. */
void breaks_install(void);
void breaks_enrol(void);

/* A worker calls these when it has woken, and before it sleeps. */
void breaks_resume(void);
void breaks_suspend(void);
