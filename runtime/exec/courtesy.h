/* Linux may let a busy worker run until its next tick, milliseconds away, although the daemon or a
 * client has woken on the same CPU. While another context runs short launches that is too long, so
 * the daemon asks for courtesy: the worker then sleeps for a moment, several times a millisecond.
 */
#pragma once

/* Once for the process, before the sandbox, and once on each worker's thread. */
void courtesy_install(void);
void courtesy_enrol(void);

/* A worker calls these when it has woken, and before it sleeps. */
void courtesy_resume(void);
void courtesy_suspend(void);
