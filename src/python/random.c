// Random bits and variates, for xpukern/random.py.
#include "python/tables.h"

PyMethodDef random_functions[] = {{0}};
