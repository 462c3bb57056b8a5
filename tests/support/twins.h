/* With STARMG_TEST_GPUS=n, StarPU and the library see the first GPU n times. Each twin has its own
 * worker and memory node, so a machine with one GPU runs the paths for several. */
#ifndef TESTS_SUPPORT_TWINS_H
#define TESTS_SUPPORT_TWINS_H

/* Zero without the setting. */
int twin_gpus(void);

#endif
