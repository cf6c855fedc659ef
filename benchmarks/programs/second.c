// second CASE WORKERS runs one of the programs that were written after the rules were fixed.
#include "work.h"
#include <semaphore.h>

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void *mostly_write(void *unused) {
	for (int task; (task = next()) < 200;) {
		task % 4 ? pthread_rwlock_wrlock(&table) : pthread_rwlock_rdlock(&table);
		work(2.5);
		pthread_rwlock_unlock(&table);
	}
	return NULL;
}

static void *six_chunks(void *unused) {
	while (next() < 6)
		work(140);
	return NULL;
}

static void *skewed(void *number) {
	work(number == (void *)(workers - 1L) ? 400 + 150.0 / workers : 150.0 / workers);
	return NULL;
}

static sem_t results;

static void *make_results(void *unused) {
	while (next() < 150) {
		work(1);
		sem_post(&results);
	}
	return NULL;
}

static void *write_results(void *unused) {
	for (int i = 0; i < 150; i++) {
		sem_wait(&results);
		work(4);
	}
	return NULL;
}

int main(int count, char **args) {
	char *name = args[1];
	workers = atoi(args[2]);
	if (!strcmp(name, "rwlock")) {
		in_parallel(mostly_write);
	} else if (!strcmp(name, "six-chunks")) {
		in_parallel(six_chunks);
	} else if (!strcmp(name, "skewed")) {
		in_parallel(skewed);
	} else if (!strcmp(name, "writer")) {
		pthread_t writer;
		sem_init(&results, 0, 0);
		pthread_create(&writer, NULL, write_results, NULL);
		in_parallel(make_results);
		pthread_join(writer, NULL);
	} else if (!strcmp(name, "openmp-merge")) {
#pragma omp parallel for schedule(dynamic) num_threads(workers)
		for (int i = 0; i < 128; i++)
			work(3);
		work(300);
	} else if (!strcmp(name, "openmp")) {
#pragma omp parallel for num_threads(workers)
		for (int i = 0; i < 160; i++)
			work(8);
	} else {
		return 2;
	}
}
