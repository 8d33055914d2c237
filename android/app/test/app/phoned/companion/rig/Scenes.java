package app.phoned.companion.rig;

/** Parts of a {@code show} call. */
public final class Scenes {
    private static final String TASK = "agent:'trip-planner',note:'Book the 8:15 train to Lyon for Friday'";

    public static final String CARD = "card:{id:7," + TASK + ",remaining_ms:15000}";
    public static final String CARD_WITH_GRANTS =
            "card:{id:7," + TASK + ",remaining_ms:15000,grants:['send messages','pay and place orders']}";
    public static final String CARD_WITH_STANDING =
            "card:{id:7," + TASK + ",remaining_ms:15000,standing:['pay and place orders, up to €60 a day']}";
    public static final String UNLOCK_CARD = "card:{id:7," + TASK + ",needs_unlock:true}";
    public static final String BANNER = banner("");
    public static final String APPROVAL = approval("");
    public static final String APPROVAL_WITH_ALWAYS = approval(",offers_always:true");
    public static final String ASKING_BANNER = "banner:{agent:'laptop: schedule ada',is_off_screen:true}";
    public static final String REPLY_APPROVAL =
            "approval:{id:9,question:'laptop: schedule ada wants to reply to a notification of Messages',"
            + "facts:['To: Ada','Text: Yes, six works. See you there!'],remaining_ms:120000,is_for_once:true}";
    public static final String READERS = "readers:{names:['laptop: scout','ci: checker'],count:3}";

    private Scenes() {}

    /** {@code more} is further fields, each after a comma. */
    public static String banner(String more) {
        return "banner:{" + TASK + ",doing:'Tapping Search',waiting:2" + more + "}";
    }

    /** {@code more} is further fields of its banner, each after a comma. */
    public static String background(int display, String more) {
        return "background:{display:" + display + ",banner:{agent:'mail-sorter',"
                + "note:'File the receipts of this week',doing:'Tapping Archive'" + more + "}}";
    }

    /** {@code more} is further fields, each after a comma. */
    public static String approval(String more) {
        return "approval:{id:9,question:'trip-planner wants to tap Pay now in Rail',"
                + "facts:['Amount: €42.00','Paris to Lyon, Friday 8:15'],remaining_ms:120000" + more + "}";
    }
}
