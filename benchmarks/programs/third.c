// third CASE WORKERS runs one of the programs of the third set.
#include "work.h"
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t permits;

static void *guard_with_semaphore(void *unused) {
	while (next() < 180) {
		work(0.6);
		sem_wait(&permits);
		work(2.4);
		sem_post(&permits);
	}
	return NULL;
}

static void *relax_rows(void *unused) {
	work(40.0 / workers);
	return NULL;
}

enum { CALLS = 60 };

static void *call_when_allowed(void *unused) {
	while (next() < CALLS) {
		sem_wait(&permits);
		work(0.5);
	}
	return NULL;
}

static void *allow_calls(void *unused) {
	for (int i = 0; i < CALLS; i++) {
		usleep(8000);
		sem_post(&permits);
	}
	return NULL;
}

int main(int count, char **args) {
	char *name = args[1];
	workers = atoi(args[2]);
	if (!strcmp(name, "semaphore")) {
		sem_init(&permits, 0, 1);
		in_parallel(guard_with_semaphore);
	} else if (!strcmp(name, "solver")) {
		for (int step = 0; step < 8; step++) {
			in_parallel(relax_rows);
			work(35);
		}
	} else if (!strcmp(name, "rate-limit")) {
		pthread_t ticker;
		sem_init(&permits, 0, 0);
		pthread_create(&ticker, NULL, allow_calls, NULL);
		in_parallel(call_when_allowed);
	} else if (!strcmp(name, "forks")) {
		for (int i = 0; i < workers; i++) {
			if (fork() == 0) {
				work(900.0 / workers);
				return 0;
			}
		}
		while (wait(NULL) > 0)
			;
	} else {
		return 2;
	}
}
