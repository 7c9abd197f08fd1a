#include "runtime/exec/check/state.h"

_Thread_local struct checker *checker;
