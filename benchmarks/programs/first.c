// first CASE WORKERS runs one of the programs that the rules were developed against.
// first work MS only works.
#include "work.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double outside, inside;
static int tasks;

static void *take_tasks(void *unused) {
	while (next() < tasks) {
		work(outside);
		if (inside > 0) {
			pthread_mutex_lock(&lock);
			work(inside);
			pthread_mutex_unlock(&lock);
		}
	}
	return NULL;
}

static void run_tasks(int count, double unlocked, double locked) {
	tasks = count, outside = unlocked, inside = locked;
	in_parallel(take_tasks);
}

static void *long_last_task(void *unused) {
	for (int task; (task = next()) < 64;)
		work(task == 63 ? 300 : 5);
	return NULL;
}

static pthread_cond_t filled = PTHREAD_COND_INITIALIZER;
static int queued, ended;

static void *consume(void *unused) {
	for (;;) {
		pthread_mutex_lock(&lock);
		while (!queued && !ended)
			pthread_cond_wait(&filled, &lock);
		int got = queued > 0;
		queued -= got;
		pthread_mutex_unlock(&lock);
		if (!got)
			return NULL;
		work(1);
	}
}

static void *produce(void *unused) {
	for (int i = 0; i <= 120; i++) {
		work(3);
		pthread_mutex_lock(&lock);
		queued++, ended = i == 120;
		pthread_mutex_unlock(&lock);
		ended ? pthread_cond_broadcast(&filled) : pthread_cond_signal(&filled);
	}
	return NULL;
}

static void *equal_share(void *unused) {
	work(960.0 / workers);
	return NULL;
}

static pthread_barrier_t barrier;

static void *phases(void *number) {
	for (int phase = 0; phase < 5; phase++) {
		if (!number)
			work(8);
		pthread_barrier_wait(&barrier);
		work(192.0 / workers);
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

int main(int count, char **args) {
	char *name = args[1];
	workers = atoi(args[2]);
	if (!strcmp(name, "work")) {
		work(atof(args[2]));
	} else if (!strcmp(name, "even")) {
		run_tasks(400, 2, 0);
	} else if (!strcmp(name, "shares")) {
		in_parallel(equal_share);
	} else if (!strcmp(name, "mutex")) {
		run_tasks(250, 0.4, 1.6);
	} else if (!strcmp(name, "light-mutex")) {
		run_tasks(160, 5.1, 0.9);
	} else if (!strcmp(name, "brief-mutex")) {
		run_tasks(8000, 0.08, 0.02);
	} else if (!strcmp(name, "serial-start")) {
		work(250);
		run_tasks(160, 2, 0);
	} else if (!strcmp(name, "long-last")) {
		in_parallel(long_last_task);
	} else if (!strcmp(name, "queue")) {
		pthread_t producer;
		pthread_create(&producer, NULL, produce, NULL);
		in_parallel(consume);
	} else if (!strcmp(name, "phases")) {
		pthread_barrier_init(&barrier, NULL, workers);
		in_parallel(phases);
	} else {
		return 2;
	}
}
