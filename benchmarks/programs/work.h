// What the C programs share. STEPS is how many steps take a millisecond here.
// With SLEEP set, work is slept for that many times as long, so that two cores can stand for any number.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void work(double ms) {
	if (getenv("SLEEP")) {
		long ns = ms * atof(getenv("SLEEP")) * 1e6;
		nanosleep(&(struct timespec){ns / 1000000000, ns % 1000000000}, NULL);
		return;
	}
	volatile unsigned long state = 1;
	for (long steps = ms * atof(getenv("STEPS")); steps > 0; steps--)
		state = state * 6364136223846793005UL + 1;
}

static int workers;

// in_parallel runs a function on each worker, and passes it the worker's number.
static void in_parallel(void *(*run)(void *)) {
	pthread_t threads[workers];
	for (long i = 0; i < workers; i++)
		pthread_create(&threads[i], NULL, run, (void *)i);
	for (int i = 0; i < workers; i++)
		pthread_join(threads[i], NULL);
}

static atomic_int taken;

// next returns the number of a task that no worker has had yet.
static int next(void) { return atomic_fetch_add(&taken, 1); }
