/* Stands in for the firmware's main.c, and stores to the region that the image's first byte names. */
#include "../ports/rv32/firmware/board.h"

extern const Job __job;
extern const char __flash[];

int main(void) {
    board_start();
    board_protect(REGION_JOB, (uintptr_t)&__job, __job.link_data);
    *(volatile char *)__job.link_data = 1;
    board_protect(REGION_LINK_DATA, __job.link_data, __job.link_data + 1);

    const uintptr_t targets[] = {(uintptr_t)__flash, (uintptr_t)__job.apps[0].image, __job.link_data, __job.ram};
    board_send(FRAME_STDOUT, "storing", 7);
    *(volatile char *)targets[*__job.apps[0].image] = 2;
    board_send(FRAME_RESULT, &(Result){0}, sizeof(Result));
    board_stop();
}
