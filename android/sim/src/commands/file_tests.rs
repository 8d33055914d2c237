use crate::testing::Rig;

const FIXTURE: &str = r"mkdir -p $D/sub; printf 'one\nTwo words\nthree\n' >$D/a.txt; touch $D/.hidden;
    printf 'two\0' >$D/sub/B.BIN; touch -d @951827696 $D/a.txt";

/// Each line runs on a fresh phone. `$D` is a folder with a few files, written `D` in what is expected.
async fn check(cases: &[(&str, &str, u8)]) {
    for (line, stdout, status) in cases {
        let output = Rig::new(36).run(&format!("D=/sdcard/Documents T=/data/local/tmp; {FIXTURE}; {line}")).await;
        let printed = output.stdout.replace("/sdcard/Documents", "D");
        assert_eq!((printed.as_str(), output.status), (*stdout, *status), "{line}: {}", output.stderr);
    }
}

#[tokio::test]
async fn files_are_listed_and_described() {
    check(&[
        ("ls /sdcard", "DCIM\nDocuments\nDownload\n", 0),
        ("ls -a $D; ls -d $D/*", ".\n..\n.hidden\na.txt\nsub\nD/a.txt\nD/sub\n", 0),
        ("ls -l -- $D/a.txt", "-rw-rw-rw- 1 shell shell 20 2000-02-29 12:34 D/a.txt\n", 0),
        ("stat -c '%s %Y %F %a %n %f' $D/a.txt $D/none", "20 951827696 regular file 666 D/a.txt 81b6\n", 1),
        ("stat -c %F /sdcard /sdcard/; stat -Lc %F /sdcard", "symbolic link\ndirectory\ndirectory\n", 0),
        (
            "realpath /sdcard/x; realpath -m /sdcard/x/y/..; realpath /sdcard/x/y",
            &"/storage/emulated/0/x\n".repeat(2),
            1,
        ),
        ("ln -s /system $T/l; readlink $T/l; readlink -f $T/l/../data; touch $T/l/x", "/system\n/data\n", 1),
        ("ln -s a.txt $D/l", "", 1),
        ("ln -s l $T/l; cat $T/l 2>&1 | grep -c 'Too many'; rm $T/l", "1\n", 0),
    ])
    .await;
}

#[tokio::test]
async fn files_are_moved_copied_and_removed() {
    check(&[
        ("mv $D/sub $D/a.txt $T && ls $D && ls $T/sub", "B.BIN\n", 0),
        ("echo x >$D/b; mv -n $D/b $D/a.txt; wc -c <$D/a.txt; mv -f $D/b $D/a.txt; cat $D/a.txt", "20\nx\n", 0),
        ("mv $D $D/sub", "", 1),
        ("mv $D/sub $D/a.txt; ls $D", "a.txt\nsub\n", 0),
        ("cp -r $D $T/c; echo more >>$T/c/a.txt; wc -l $D/a.txt; wc <$T/c/a.txt", "3 D/a.txt\n4 5 25\n", 0),
        ("cp $D/sub $T/c", "", 1),
        ("rmdir $D/sub || rm -r $D/sub; mkdir $D/e; rmdir $D/e; ls $D", "a.txt\n", 0),
        ("ln -s $D $T/l; rm -r $T/l; ls $D", "a.txt\nsub\n", 0),
        ("mkdir -p $D/a.txt/x", "", 1),
        ("rm -rf /sdcard/", "", 1),
    ])
    .await;
}

#[tokio::test]
async fn find_and_grep_search_trees() {
    check(&[
        ("find $D -mindepth 1 -maxdepth 1 -type f -print0", "D/.hidden\0D/a.txt\0", 0),
        ("find /sdcard -name a.txt; find /sdcard/ -iname '[a-b].b?n'", "D/sub/B.BIN\n", 0),
        (r"find $D -name '*.txt' -printf '%P %s %T@ %M\0'", "a.txt 20 951827696.0 -rw-rw-rw-\0", 0),
        ("find $D -name sub -prune -o -type f ! -name '.*' -print", "D/a.txt\n", 0),
        ("find $D -type f -exec stat -c %s {} +", "0\n20\n4\n", 0),
        ("find $D -printf %y", "", 1),
        ("grep -rnIi -e two -- $D", "D/a.txt:2:Two words\n", 0),
        ("grep -rli two $D; grep two $D/sub/B.BIN", "D/a.txt\nD/sub/B.BIN\nBinary file D/sub/B.BIN matches\n", 0),
        ("grep -HEm1 'e$' $D/a.txt; grep -F 'e$' $D/a.txt", "D/a.txt:one\n", 1),
        (r"printf '5\nd\n' | grep -nbE '[\d]'; echo 5 | grep -E '\d'; echo a | grep -E 'a+?'", "2:2:d\n", 2),
        ("grep one $D/none $D/a.txt", "D/a.txt:one\n", 2),
    ])
    .await;
}

#[tokio::test]
async fn streams_are_cut_counted_and_hashed() {
    check(&[
        ("tail -n 1 $D/a.txt; tail -n +3 $D/a.txt; tail -c 3 $D/a.txt; head -c 2 $D/a.txt", "three\nthree\nee\non", 0),
        ("yes ab | head -c 3000000 | tail -n 70000 | wc -c", "210000\n", 0),
        ("yes | grep -m2 y; head -c 3M /dev/zero >$D/z; stat -c %s $D/z", "y\ny\n3145728\n", 0),
        ("{ head -n 1 >/dev/null; head -1; } <$D/a.txt", "Two words\n", 0),
        ("printf abc | sha256sum", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  -\n", 0),
    ])
    .await;
}

#[tokio::test]
async fn the_system_reports_private_things_and_obeys_changes() {
    check(&[
        ("date +%s | grep -cE '^[0-9]{10}$'", "1\n", 0),
        ("logcat -d | grep -c Lunch; logcat -c; logcat -d", "1\n", 0),
        ("dumpsys notification | grep -c Lunch; dumpsys notification --noredact | grep -c Lunch", "0\n1\n", 0),
        ("content query --uri content://sms --projection body | head -1", "Row: 0 body=Lunch at noon?\n", 0),
        ("dumpsys battery set level 5; dumpsys battery | grep level", "  level: 5\n", 0),
        ("kill -0 $$ && ! kill 1 && kill -9 $$; echo unreachable", "", 137),
        ("pm clear a.b", "", 1),
    ])
    .await;
}
