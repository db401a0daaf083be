#include "runtime/observer.h"

const ndi_observer_calls *_Atomic ndi_observer;
