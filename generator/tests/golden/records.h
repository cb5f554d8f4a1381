#include "common.h"

typedef enum { LIB_POINT, LIB_PATH } libKind;
typedef struct {
  libKind kind;
  union {
    struct {
      int x[2];
    } point;
    struct {
      const double* steps;
      int numSteps;
    } path;
  } as;
  char name[16];
  int reserved[2];
} libFigure;

libStatus libDraw(const libFigure* figure);
libStatus libTrace(libThing thing, libFigure* figure_out);
