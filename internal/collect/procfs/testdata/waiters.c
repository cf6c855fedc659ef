// Two threads sleep while the first joins them, and a fourth waits on a condition.
// With an argument, the two sleep under one mutex.
#include <pthread.h>
#include <stdbool.h>
#include <unistd.h>

static pthread_mutex_t shared = PTHREAD_MUTEX_INITIALIZER, own = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static bool locks;

static void *sleeper(void *unused) {
	if (locks) pthread_mutex_lock(&shared);
	usleep(200000);
	if (locks) pthread_mutex_unlock(&shared);
	return unused;
}

static void *waiter(void *unused) {
	pthread_mutex_lock(&own);
	pthread_cond_wait(&never, &own);
	return unused;
}

int main(int argc, char **argv) {
	pthread_t first, second, third;
	locks = argc > 1;
	pthread_create(&first, NULL, sleeper, NULL);
	pthread_create(&second, NULL, sleeper, NULL);
	pthread_create(&third, NULL, waiter, NULL);
	pthread_join(first, NULL);
	pthread_join(second, NULL);
	return 0;
}
