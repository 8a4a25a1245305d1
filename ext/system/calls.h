/* The few calls to the operating system that the extensions make, under one name each. */
#ifndef WT_CALLS_H
#define WT_CALLS_H
#include <stddef.h>
#include <stdint.h>

#define WT_HUGE_PAGE ((size_t)2 << 20)

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static void* wt_map(size_t size, int is_large) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}
static void wt_unmap(void* pages, size_t size) { VirtualFree(pages, 0, MEM_RELEASE); }
static void wt_advise_huge(void* memory, size_t size) {}

static uint64_t wt_free_memory(void) {
    MEMORYSTATUSEX status = {sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullAvailPhys < status.ullAvailPageFile ? status.ullAvailPhys
                                                         : status.ullAvailPageFile;
}

static void wt_outlive(long parent) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, parent);
    if (process) WaitForSingleObject(process, INFINITE);
    if (process || GetLastError() == ERROR_INVALID_PARAMETER)
        TerminateProcess(GetCurrentProcess(), 1);
}
static void wt_close_in_forks(int first, int second) {}

#else
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
static int wt_is_linux(void) {
    static int answer = -1;
    if (answer < 0) answer = !getenv("WORDTALLY_PORTABLE") || !*getenv("WORDTALLY_PORTABLE");
    return answer;
}
#define WT_POPULATE (wt_is_linux() ? MAP_POPULATE : 0) /* cheaper than a fault for each page */
#else
#define WT_POPULATE 0
#endif

static void wt_advise_huge(void* memory, size_t size) {
#ifdef __linux__
    size_t lead = (size_t)memory % getpagesize(); /* so as not to divide the mapping */
    if (wt_is_linux()) madvise((char*)memory - lead, lead + size, MADV_HUGEPAGE);
#endif
}

/* Zeroed pages, or NULL. Large ones start at a huge page, and `size` is then whole pages. */
static void* wt_map(size_t size, int is_large) {
    size_t slack = is_large ? WT_HUGE_PAGE : 0;
    int flags = MAP_PRIVATE | MAP_ANON | (is_large ? 0 : WT_POPULATE);
    char* mapped = mmap(NULL, size + slack, PROT_READ | PROT_WRITE, flags, -1, 0);
    if (mapped == MAP_FAILED) return NULL;
    if (!is_large) return mapped;
    size_t lead = -(size_t)mapped % WT_HUGE_PAGE;
    munmap(mapped, lead);
    munmap(mapped + lead + size, slack - lead);
    wt_advise_huge(mapped + lead, size);
    return mapped + lead;
}
static void wt_unmap(void* pages, size_t size) { munmap(pages, size); }

/* macOS compresses and swaps what others hold, so it has no figure for this: take half. */
static uint64_t wt_free_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
}

/* Wait for the parent's end, and then end this process. */
static void wt_outlive(long parent) {
    while (getppid() == parent) usleep(100000);
    _exit(1);
}

static int wt_unshared[2] = {-1, -1};
static void wt_close_unshared(void) {
    for (int i = 0; i < 2; i++) {
        if (wt_unshared[i] >= 0) close(wt_unshared[i]);
        wt_unshared[i] = -1;
    }
}
static void wt_close_in_forks(int first, int second) {
    wt_unshared[0] = first, wt_unshared[1] = second;
    pthread_atfork(NULL, NULL, wt_close_unshared);
}
#endif

/* Whether the system itself will now kill this process when the thread that started it ends. */
static int wt_die_with(long parent) {
#ifdef __linux__
    return wt_is_linux() && !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == parent;
#else
    return 0;
#endif
}

#ifdef __GLIBC__
#include <malloc.h>
static void wt_keep_heap(int size) {
    if (wt_is_linux()) mallopt(M_MMAP_THRESHOLD, size / 2), mallopt(M_TRIM_THRESHOLD, size);
}
#else
static void wt_keep_heap(int size) {}
#endif
#endif
