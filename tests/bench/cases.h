/* The cases that timed.c measures. */
#ifndef CASES_H
#define CASES_H

#define WORLD MPI_COMM_WORLD

typedef enum { BYTES, DOUBLES, INTS, DOUBLE_COMPLEXES, INT8S, FLOAT_COMPLEXES, PAIRS } Element;

typedef struct {
  const char* name;
  void (*run)(void);
  int (*check)(void);
  /* The buffers hold this many times the size; 0 for once a rank. */
  int blocks;
  /* How many operations one run stands for. */
  int operations;
  Element element;
  void (*open)(void);
  void (*close)(void);
} Case;

/* The size of the case, and a count of its runs. */
extern long bytes, turn;
/* What it sends, and where it receives. */
extern char *out, *in;

/* Null if there is none of that name. */
const Case* prepare_case(const char* name, long size);
void write_buffer(long length);

#endif
