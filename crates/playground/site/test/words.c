#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS 64
#define BUCKETS 16

struct entry {
    char word[16];
    int count;
    struct entry *next;
};

static struct entry *table[BUCKETS];

static unsigned hash(const char *word) {
    unsigned sum = 5381;
    while (*word)
        sum = sum * 33 + *word++;
    return sum % BUCKETS;
}

static struct entry *find(const char *word) {
    struct entry **head = &table[hash(word)];
    for (struct entry *it = *head; it; it = it->next)
        if (strcmp(it->word, word) == 0)
            return it;
    struct entry *added = calloc(1, sizeof *added);
    if (!added)
        exit(1);
    strcpy(added->word, word);
    added->next = *head;
    *head = added;
    return added;
}

int collect(struct entry **all) {
    int count = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        for (struct entry *it = table[bucket]; it && count < WORDS; it = it->next)
            all[count++] = it;
    return count;
}

static int comes_first(const struct entry *one, const struct entry *other) {
    if (one->count != other->count)
        return one->count > other->count;
    return strcmp(one->word, other->word) < 0;
}

void sort(struct entry **all, int count) {
    for (int next = 1; next < count; next++) {
        struct entry *moved = all[next];
        int place = next;
        while (place > 0 && comes_first(moved, all[place - 1])) {
            all[place] = all[place - 1];
            place--;
        }
        all[place] = moved;
    }
}

double mean_length(struct entry **all, int count) {
    long letters = 0;
    long words = 0;
    for (int i = 0; i < count; i++) {
        letters += strlen(all[i]->word) * all[i]->count;
        words += all[i]->count;
    }
    return words ? (double)letters / words : 0;
}

static void draw(const struct entry *it, int most) {
    printf("%-16s %3d ", it->word, it->count);
    for (int i = 0; i < it->count * 40 / most; i++)
        putchar('*');
    putchar('\n');
}

static void release(void) {
    for (int bucket = 0; bucket < BUCKETS; bucket++)
        while (table[bucket]) {
            struct entry *next = table[bucket]->next;
            free(table[bucket]);
            table[bucket] = next;
        }
}

int main(void) {
    char word[16];
    while (scanf("%15s", word) == 1)
        find(word)->count++;
    struct entry *all[WORDS];
    int count = collect(all);
    sort(all, count);
    for (int i = 0; i < count; i++)
        draw(all[i], all[0]->count);
    printf("%.2f letters a word\n", mean_length(all, count));
    release();
}
